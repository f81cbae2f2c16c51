"""What a person does to a page, a file for each kind. `fill` tells what a control is, and calls the one that sets it."""
