package main

func Example() {
	main()
	// Output:
	// up the steps: 4.0 m along, 0.5 m up
	// on the lift: 4.0 m along, 2.5 m up
	// off the edge: 8.0 m along, 0.0 m up
}
