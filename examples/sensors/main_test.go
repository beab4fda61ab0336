package main

func Example() {
	main()
	// Output:
	// sensorEntered: gate, ball
	// sensorLeft: gate, ball
	// contactBegan: floor, ball
	// impacted: floor, ball, at 10 m/s
	// fellAsleep: ball
}
