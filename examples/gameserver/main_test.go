package main

func Example() {
	main()
	// Output:
	// ticks replayed with lag: 332
	// ticks replayed without: 0
	// both walkers hit a crate: true
	// same score: true
	// same bits: true
}
