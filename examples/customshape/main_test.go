package main

func Example() {
	main()
	// Output:
	// the pebble holds 0.25 m³
	// it settles on its flat side, at y = 0.20
}
