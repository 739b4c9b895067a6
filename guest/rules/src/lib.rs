//! What a tool call does, and whether that breaks a rule.
