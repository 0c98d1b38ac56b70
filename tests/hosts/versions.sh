#!/usr/bin/env bash
# Tests Coview with the lowest or the newest versions that pyproject.toml allows. Needs uv.
# Give another Python in PYTHON. Words after the folder go to pytest.
#
#   tests/hosts/versions.sh lowest|newest FOLDER [WORD...]
set -euo pipefail
case ${1-} in
    lowest) choice=(--resolution lowest-direct --only-binary :all:) ;;
    newest) choice=(--upgrade) ;;
    *) echo "expected lowest or newest, and a folder outside the clone" >&2; exit 2 ;;
esac
folder=$(realpath -m "${2:?give a folder outside the clone}")
shift 2
cd "$(dirname "$0")/../.."

"${PYTHON:-python3}" -m venv "$folder"
# The test tools have no lower bounds, so they are left out of this choice.
uv pip compile -q --python "$folder" "${choice[@]}" \
    --extra=deploy --extra=neural --extra=plot --extra=sklearn --no-annotate --no-header \
    pyproject.toml > "$folder/versions.txt"
uv pip install -q --python "$folder" -r "$folder/versions.txt" -e '.[test]'
"$folder/bin/python" --version
xargs < "$folder/versions.txt"
"$folder/bin/pytest" "$@"
