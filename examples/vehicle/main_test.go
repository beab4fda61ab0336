package main

func Example() {
	main()
	// Output:
	// settle: 0 m/s, 0 m to the left, 0.50 m high
	// speed up: 10 m/s, 0 m to the left, 0.50 m high
	// turn left: 10 m/s, 15 m to the left, 0.50 m high
	// brake: 0 m/s, 21 m to the left, 0.50 m high
}
