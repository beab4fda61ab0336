package main

func Example() {
	main()
	// Output:
	// tick 26: back to tick 20
	// tick 81: back to tick 75
	// tick 84: back to tick 78
	// the same hash: true
}
