"""One line from pydantic's list of complaints."""

from pydantic import ValidationError


def first_problem(error: ValidationError) -> tuple[tuple[int | str, ...], str]:
    """Where the first fault is, and what it is."""
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    return problem["loc"], message[0].lower() + message[1:]
