package main

func Example() {
	main()
	// Output:
	// the crate rides the belt at 1.5 m/s
	// the ball came up through the shelf, and rests at y = 2.3
}
