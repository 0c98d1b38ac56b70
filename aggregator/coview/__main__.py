from coview.cli.main import main

main()
