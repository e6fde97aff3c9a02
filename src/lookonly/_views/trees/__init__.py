"""Nested values, whatever spells them: pointers, shapes and faults."""
