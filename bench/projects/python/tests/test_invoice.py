from invoices import Invoice

invoice = Invoice(issued="2024-01-10", prices=[250, 750])


def test_adds_up_the_lines():
    assert invoice.total() == 1000


def test_is_due_30_days_after_it_was_issued():
    assert invoice.due() == "2024-02-09"
