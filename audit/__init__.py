"""An independent judge of deskhand's reads. It shares no code with deskhand; scripts/audit runs it."""
