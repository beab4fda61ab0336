package main

func Example() {
	main()
	// Output:
	// static wall: stopped true
	// dynamic plate: stopped false
	// dynamic plate, with CCD: stopped true
}
