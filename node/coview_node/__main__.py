from coview_node.cli import main

main()
