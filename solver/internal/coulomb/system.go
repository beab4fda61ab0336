package coulomb

import "math"

// Vector has a number for each freedom of a body. Its arithmetic is spelt out, since the compiler unrolls no loop.
type Vector [6]float64

func (v *Vector) add(w *Vector, by float64) {
	v[0] += float64(w[0] * by)
	v[1] += float64(w[1] * by)
	v[2] += float64(w[2] * by)
	v[3] += float64(w[3] * by)
	v[4] += float64(w[4] * by)
	v[5] += float64(w[5] * by)
}

func (v *Vector) dot(w *Vector) float64 {
	return float64(v[0]*w[0]) + float64(v[1]*w[1]) + float64(v[2]*w[2]) + (float64(v[3]*w[3]) + float64(v[4]*w[4]) + float64(v[5]*w[5]))
}

// vectors has one for each body.
type vectors = [MostBodies]Vector

// system is linear equations in the freedoms of some bodies.
type system struct {
	bodies int
	matrix [6 * MostBodies]vectors // by row
}

func (s *system) add(to, from *vectors, by float64) {
	for i := range to[:s.bodies] {
		to[i].add(&from[i], by)
	}
}

func (s *system) dot(a, b *vectors) (sum float64) {
	for i := range a[:s.bodies] {
		sum += a[i].dot(&b[i])
	}
	return sum
}

// reset makes the matrix the identity.
func (s *system) reset() {
	for i := range s.matrix[:6*s.bodies] {
		clear(s.matrix[i][:s.bodies])
		s.matrix[i][i/6][i%6] = 1
	}
}

// addProduct adds a bᵀ, times a number, to the block that two bodies have.
func (s *system) addProduct(row, column int, a, b *Vector, by float64) {
	rows, scaled := (*[6]vectors)(s.matrix[6*row:]), Vector{}
	scaled.add(b, by)
	for i, x := range a {
		rows[i][column].add(&scaled, x)
	}
}

// solve returns the x that the matrix takes to b, and overwrites the matrix. It is Gaussian elimination with partial pivoting.
func (s *system) solve(b vectors) (x vectors) {
	var order [6 * MostBodies]uint8
	var right [6 * MostBodies]float64
	rows := order[:6*s.bodies]
	for i := range rows {
		rows[i], right[i] = uint8(i), b[i/6][i%6]
	}
	for k := range rows {
		body, freedom, best, largest := k/6, k%6, k, 0.0
		for i := k; i < len(rows); i++ {
			if size := math.Abs(s.matrix[rows[i]][body][freedom]); size > largest {
				best, largest = i, size
			}
		}
		rows[k], rows[best] = rows[best], rows[k]
		pivot := s.matrix[rows[k]][body:s.bodies]
		inverse := -1 / pivot[0][freedom]
		for _, i := range rows[k+1:] {
			row := s.matrix[i][body:][:len(pivot)]
			if by := float64(row[0][freedom] * inverse); by != 0 {
				for j := range row {
					row[j].add(&pivot[j], by)
				}
				right[i] += float64(right[rows[k]] * by)
			}
		}
	}
	for k := len(rows) - 1; k >= 0; k-- { // what elimination has left before the diagonal meets zeros in x
		row, rest := &s.matrix[rows[k]], right[rows[k]]
		for j := k / 6; j < s.bodies; j++ {
			rest -= row[j].dot(&x[j])
		}
		x[k/6][k%6] = rest / row[k/6][k%6]
	}
	return x
}
