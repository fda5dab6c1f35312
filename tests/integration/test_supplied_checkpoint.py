"""A checkpoint that the user supplies in the config."""

from support import save_stub_model


def test_a_supplied_checkpoint_is_named_on_the_card_by_its_hash(project):
    project.write_generate_entry({"model": "end"}, models={}, supplied={"end": "the last checkpoint"})
    project.use_stub_engine()
    project.run()
    assert project.read_card("demo")["measures"]["count"]["requires"] == [
        "the last checkpoint (supplied.demo.end in the config)"
    ]

    save_stub_model(project.directory / "private")
    project.run(supplied="{demo: {end: private}}")
    card = project.read_card("demo")
    assert (card["measures"]["count"]["value"], card["models"]["end"]["folder"][:6]) == (1, "local-")
    assert "private" not in str(card)
