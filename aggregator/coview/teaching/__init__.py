"""What was taught: the store, edits, undo, import and export."""
