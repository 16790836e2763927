def synth() -> None:
    pass
