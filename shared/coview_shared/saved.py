"""Small JSON files that hold what a person chose in the console."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from coview_shared.errors import InputError, first_fault
from coview_shared.private import write_private
from coview_shared.tables import read_text

Form = TypeVar("Form", bound=BaseModel)


def load(file: Path, form: type[Form]) -> Form | None:
    try:
        return form.model_validate_json(read_text(file)) if file.exists() else None
    except ValidationError as error:
        raise InputError(f"{file}: {first_fault(error)}. Delete it, and choose again.") from None


def save(file: Path, content: BaseModel | None) -> None:
    """Whole or not at all, and for its owner alone. None deletes it."""
    draft = file.with_suffix(".draft")
    try:
        draft.unlink(missing_ok=True)
        if content is None:
            file.unlink(missing_ok=True)
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        write_private(draft, content.model_dump_json())
        draft.replace(file)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
