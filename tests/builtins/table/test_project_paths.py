"""Relative paths as the IDE's projects write them."""

SOURCE = """
    from Standard.Table import all

    main =
        table = Data.read "data/in.csv"
        IO.println (table.write (File.new "data/out.csv") . read . at "n" . to_vector)
"""


def test_a_folder_beside_the_project_is_found_whatever_its_case(write_enso, run_file, tmp_path, monkeypatch):
    write_enso(SOURCE, "home/Report/src/Main.enso")
    (tmp_path / "home/Report/package.yaml").write_text("name: Report\n")
    for folder, number in (("home/Data", 1), ("here/data", 2)):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "in.csv").write_text(f"n\n{number}\n")

    monkeypatch.chdir(tmp_path)
    assert run_file(tmp_path / "home/Report").lines == ["[1]"]
    assert (tmp_path / "home/Data/out.csv").exists()

    monkeypatch.chdir(tmp_path / "here")
    assert run_file(tmp_path / "home/Report").lines == ["[2]"]
    assert (tmp_path / "here/data/out.csv").exists()
