package scene

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadWithModelsSeesOnlyWhatItIsGiven(t *testing.T) {
	tetrahedron := []byte("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n")
	onDisk := filepath.Join(t.TempDir(), "rock.obj")
	if err := os.WriteFile(onDisk, tetrahedron, 0o600); err != nil {
		t.Fatal(err)
	}
	read := func(name string) error {
		text := fmt.Sprintf(`{"version": 1, "shapes": {"rock": {"type": "hull", "file": %q}}}`, name)
		_, err := ReadWithModels(strings.NewReader(text), func(name string) ([]byte, error) {
			if name != `..\models\rock.obj` {
				return nil, fs.ErrNotExist
			}
			return tetrahedron, nil
		})
		return err
	}
	if err := read(`..\models\rock.obj`); err != nil {
		t.Error(err)
	}
	if err := read(onDisk); !errors.Is(err, fs.ErrNotExist) || !errors.Is(err, ErrInvalid) {
		t.Errorf("a file on the disk gave %v", err)
	}
}
