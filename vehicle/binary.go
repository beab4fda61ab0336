package vehicle

import (
	"encoding/binary"
	"fmt"

	"github.com/skerry-physics/skerry/core"
)

// version changes with the layout of header or wheel.
const version = 1

// ActionName names the kind of action in a snapshot.
func (*Vehicle) ActionName() string { return "skerry.vehicle" }

// AppendBinary appends the vehicle's definition, controls and state. It allocates only if data lacks room.
func (v *Vehicle) AppendBinary(data []byte) ([]byte, error) {
	data, err := binary.Append(data, binary.LittleEndian, &v.header)
	for i := 0; i < len(v.wheels) && err == nil; i++ {
		data, err = binary.Append(data, binary.LittleEndian, &v.wheels[i])
	}
	return data, err
}

// UnmarshalBinary replaces the vehicle, which may be a zero value, with one that [Vehicle.AppendBinary] wrote. It does
// not add it to a world.
func (v *Vehicle) UnmarshalBinary(data []byte) error {
	if len(data) > 0 && data[0] != version {
		return fmt.Errorf("%w: the vehicle was saved in version %d, and this is version %d", core.ErrUnsupported, data[0], version)
	}
	var read Vehicle
	used, err := binary.Decode(data, binary.LittleEndian, &read.header)
	if err != nil || uint64(len(data)-used) != uint64(read.header.Wheels)*uint64(binary.Size(&wheel{})) {
		return fmt.Errorf("%w: %d bytes are not a whole vehicle", core.ErrInvalid, len(data))
	}
	read.wheels = make([]wheel, read.header.Wheels)
	if _, err := binary.Decode(data[used:], binary.LittleEndian, read.wheels); err != nil {
		return fmt.Errorf("%w: the vehicle's wheels: %w", core.ErrInvalid, err)
	}
	if err := read.check(); err != nil {
		return err
	}
	v.header, v.wheels = read.header, read.wheels
	return nil
}
