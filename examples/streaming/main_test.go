package main

func Example() {
	main()
	// Output:
	// the puck crossed 10 tiles, 1000 km out, and still moves at 16.0 m/s
	// the crate on the first tile sleeps on without it: true
}
