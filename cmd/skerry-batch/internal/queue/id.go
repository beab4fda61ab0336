package queue

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// protocol is the version of everything that submitters and workers exchange.
const protocol = 1

// An ID names a batch. It spells out the versions, so that a worker of any release can tell whether the batch is for it.
type ID string

var idPattern = regexp.MustCompile(`^s(\d{1,9})p(\d{1,9})-[0-9a-f]+$`)

// NewID returns the same ID for the same description of a batch.
func NewID(simulationVersion int, description []byte) ID {
	sum := sha256.Sum256(description)
	return ID(fmt.Sprintf("s%dp%d-%x", simulationVersion, protocol, sum[:10]))
}

// Check returns why a worker of a simulation version must leave the batch alone, or nil.
func (id ID) Check(simulationVersion int) error {
	switch versions := idPattern.FindStringSubmatch(string(id)); {
	case versions == nil:
		return fmt.Errorf("%q is not the name of a batch", id)
	case versions[1] != strconv.Itoa(simulationVersion):
		return fmt.Errorf("the batch is for simulation version %s and this worker has version %d, so its results would differ", versions[1], simulationVersion)
	case versions[2] != strconv.Itoa(protocol):
		return fmt.Errorf("the batch uses version %s of the batch protocol and this worker has version %d", versions[2], protocol)
	}
	return nil
}

// A batch's names in NATS are its ID after these.
const (
	jobsPrefix    = "SKERRY_JOBS_"
	resultsPrefix = "SKERRY_RESULTS_"
	bucketPrefix  = "SKERRY_"
	objectsPrefix = "OBJ_" + bucketPrefix // of the stream behind the bucket
)

const (
	consumerName    = "workers"
	announceSubject = "skerry.announce"
)

func (id ID) subject(rest string) string { return "skerry." + string(id) + "." + rest }

func (id ID) resultSubject(job int) string { return id.subject("done.result." + strconv.Itoa(job)) }

func (id ID) resultOf(subject string) (job int, ok bool) {
	number, ok := strings.CutPrefix(subject, id.subject("done.result."))
	job, err := strconv.Atoi(number)
	return job, ok && err == nil
}

func (id ID) noteSubject(job int) string { return id.subject("done.note." + strconv.Itoa(job)) }
