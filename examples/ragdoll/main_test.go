package main

func Example() {
	main()
	// Output:
	// 10 joints held to within 5 cm: true
	// down: true, at rest: true
}
