"""One zone: the stages in order, and the lessons being collected."""
