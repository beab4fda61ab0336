package main

func Example() {
	main()
	// Output:
	// 0.5 s: the ball is at [2 9 0]
	// 1.0 s: the ball is at [2 5 0]
	// 1.5 s: the ball is at [2 -1 0]
	// 2.0 s: the ball is at [2 -5 0]
	// 2.5 s: the ball is at [2 -5 0]
}
