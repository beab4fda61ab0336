// Command collision generates the kernels that find the manifold of two convex parts. Run it in the kernels directory.
package main

func main() {}
