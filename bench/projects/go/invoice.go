package invoices

import (
	"time"

	"github.com/shopspring/decimal"
)

func Total(prices ...decimal.Decimal) string {
	return decimal.Sum(decimal.Zero, prices...).StringFixed(2)
}

func Due(issued string) string {
	day, _ := time.Parse(time.DateOnly, issued)
	return day.Local().AddDate(0, 0, 30).Format(time.DateOnly)
}
