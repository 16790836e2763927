def degrade() -> None:
    pass
