"""The tool sets: Citelode's own, and one for each server that it stands in for."""
