from ditrain.corpus.new_names import new_names
from ditrain.documents import Document


def test_forms_of_one_name_are_counted_together_and_listed_names_are_not():
    documents = [Document("1", "zorbol Zorbols zinc"), Document("2", "zorbol")]
    for document, spans in zip(documents, [[(0, 6), (7, 14), (15, 19)], [(0, 6)]], strict=True):
        document.mentions = [document.mention(*span) for span in spans]
    [new] = new_names(documents, lambda names: {"zinc"}.intersection(names))
    assert (new.name, new.mentions, new.ids, list(new.spellings)) == ("zorbol", 3, ["1", "2"], ["zorbol", "Zorbols"])
