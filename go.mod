module github.com/memory/memory

go 1.26.0
