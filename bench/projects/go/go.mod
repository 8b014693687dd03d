module example.com/invoices

go 1.21

require (
	github.com/google/go-cmp v0.6.0
	github.com/shopspring/decimal v1.4.0
)
