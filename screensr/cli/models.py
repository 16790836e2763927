from screensr.cli.arguments import JsonOption
from screensr.cli.console import print_json, print_table


def models(as_json: JsonOption = False) -> None:
    """List the models.

    \b
    screensr models --json
    """
    from screensr.inference.listing import list_models

    entries = list_models()
    if as_json:
        print_json({"models": [entry._asdict() for entry in entries]})
        return
    rows = [
        [e.name, f"{e.parameters:,}", "yes" if e.trained else "no", e.description] for e in entries
    ]
    print_table([["Name", "Parameters", "Trained", "What it is"], *rows])
