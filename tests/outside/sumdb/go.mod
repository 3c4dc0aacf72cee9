module guildhall.test/sumdb

go 1.26.0

require golang.org/x/mod v0.44.0
