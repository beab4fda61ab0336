package server

import (
	"bytes"
	"encoding/binary"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/skerry-physics/skerry/internal/spelling"
	"github.com/skerry-physics/skerry/server/internal/host"
	"github.com/skerry-physics/skerry/server/internal/refusal"
	"github.com/skerry-physics/skerry/server/internal/sim"
)

// A fleet's request and its answer are each a line of JSON, and then lists of little-endian float64, end to end.

type fleetRequest struct {
	Worlds []string `json:"worlds"`
	Steps  *float64 `json:"steps"`
	Reset  []int    `json:"reset"`
	Send   []string `json:"send"` // the lists that follow
	Bodies bool     `json:"bodies"`
}

type fleetAnswer struct {
	Coordinates int                 `json:"coordinates"`
	Robots      int                 `json:"robots"`
	Bodies      int                 `json:"bodies"`
	Failures    []host.FleetFailure `json:"failures"`
}

const numberSize = 8

func (s *Server) stepFleet(w http.ResponseWriter, r *http.Request) error {
	body, err := s.readBody(w, r)
	if err != nil {
		return err
	}
	order, err := s.parseFleetRequest(r, body)
	if err != nil {
		return err
	}
	result, err := s.host.StepFleet(r.Context(), order)
	if err != nil {
		return err
	}
	answer, err := json.Marshal(fleetAnswer{len(result.Positions), len(result.Bases) / host.StateSize, len(result.Bodies) / host.StateSize, result.Failures})
	if err != nil {
		return err
	}
	// Spaces align the numbers, so that a client can use them where they lie.
	answer = append(append(answer, "       "[len(answer)%numberSize:]...), '\n')
	answer = slices.Grow(answer, numberSize*(len(result.Positions)+len(result.Speeds)+len(result.Bases)+len(result.Bodies)))
	for _, list := range [][]float64{result.Positions, result.Speeds, result.Bases, result.Bodies} {
		if answer, err = binary.Append(answer, binary.LittleEndian, list); err != nil {
			return err
		}
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(answer)))
	return send(w, "application/octet-stream", answer)
}

func (s *Server) parseFleetRequest(r *http.Request, body []byte) (*host.FleetOrder, error) {
	release, err := s.host.Admit(r.Context(), decodingGrowth*int64(len(body)))
	if err != nil {
		return nil, err
	}
	defer release()
	line, numbers, _ := bytes.Cut(body, []byte{'\n'})
	var request fleetRequest
	if err := sim.Decode(line, &request); err != nil {
		return nil, err
	}
	order := &host.FleetOrder{Worlds: request.Worlds, Reset: request.Reset, Bodies: request.Bodies}
	if order.Steps, err = s.checkSteps(request.Steps); err != nil {
		return nil, err
	}
	switch lists := len(request.Send); {
	case len(request.Worlds) == 0 || len(request.Worlds) > s.limits.Worlds:
		return nil, refusal.Malformed.Errorf(`"worlds" has to list from 1 to %d ids`, s.limits.Worlds)
	case lists == 0 && len(numbers) > 0, lists > 0 && len(numbers)%(lists*numberSize) != 0:
		return nil, refusal.Malformed.Errorf(`the %d bytes after the first line are not the %d lists of float64 that "send" names`, len(numbers), lists)
	}
	for i, name := range request.Send {
		list, known := map[string]*[]float64{"targets": &order.Targets, "forces": &order.Forces}[name]
		if !known {
			return nil, refusal.Malformed.Errorf("send[%d]: %w", i, spelling.Unknown("list", name, []string{"targets", "forces"}))
		}
		if *list != nil {
			return nil, refusal.Malformed.Errorf("send[%d]: %q is listed twice", i, name)
		}
		*list = make([]float64, len(numbers)/numberSize/len(request.Send))
		for k := range *list {
			(*list)[k] = math.Float64frombits(binary.LittleEndian.Uint64(numbers[numberSize*(i*len(*list)+k):]))
		}
	}
	return order, nil
}
