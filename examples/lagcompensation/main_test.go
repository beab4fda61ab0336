package main

func Example() {
	main()
	// Output:
	// at tick 60: a miss
	// at tick 50: a hit on the head at 29.88 m
}
