"""Programs: sandboxed Python whose only way out is the actions and skills, offered as functions."""
