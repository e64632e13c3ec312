"""Did everything run when it should have? `report` is the way in."""
