"""Plain JSON routes for chat front ends and programs that search by themselves, in the shapes that they know."""
