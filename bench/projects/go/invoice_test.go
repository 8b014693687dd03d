package invoices

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"
)

func TestTotal(t *testing.T) {
	if total := Total(decimal.New(250, -2), decimal.New(750, -2)); !cmp.Equal(total, "10.00") {
		t.Errorf("total %s, want 10.00", total)
	}
}

func TestDue(t *testing.T) {
	if due := Due("2024-01-10"); !cmp.Equal(due, "2024-02-09") {
		t.Errorf("due %s, want 2024-02-09", due)
	}
}
