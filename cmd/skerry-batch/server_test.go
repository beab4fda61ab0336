package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/skerry-physics/skerry/cmd/internal/cli"
	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/natstest"
	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/queue"
	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/worker"
)

// startWorker runs a worker in this process until the test ends, and returns its log.
func startWorker(t *testing.T, url string, threads, versionsAhead int) *transcript {
	t.Helper()
	var log transcript
	logf := func(format string, args ...any) { _, _ = fmt.Fprintf(&log, format+"\n", args...) }
	conn, err := queue.Connect(t.Context(), url, logf)
	check(t, err)
	config := workerConfig(fmt.Sprint("ahead", versionsAhead), threads, logf)
	config.Tracef = logf
	config.SimulationVersion += versionsAhead
	var running sync.WaitGroup
	running.Go(func() {
		defer conn.Close()
		if err := worker.Run(t.Context(), conn, config); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return &log
}

// submitOnly runs a command until its jobs are queued, and interrupts it.
func submitOnly(t *testing.T, url string, jobs int, args ...string) (id string) {
	t.Helper()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var said transcript
	status := make(chan int, 1)
	go func() { status <- execute(ctx, args, &said, &said) }()
	await(t, "the jobs to be queued", func() bool {
		list, _ := expect(t, 0, "list", "--nats", url)
		words := strings.Fields(list)
		if len(words) != 8 {
			return false
		}
		id = words[4]
		return words[7] == fmt.Sprint(jobs)
	})
	if interrupt(); <-status != cli.ExitFailure || !strings.Contains(said.String(), "the same command resumes") {
		t.Fatalf("it said %s", &said)
	}
	return id
}

func expectNoBatches(t testing.TB, url string) {
	t.Helper()
	if list, _ := expect(t, 0, "list", "--nats", url); strings.Count(list, "\n") != 1 {
		t.Errorf("data is left:\n%s", list)
	}
}

func TestAWorkerOfAnotherVersionTakesNoJobAndSaysWhy(t *testing.T) {
	t.Parallel()
	url, out := natstest.Start(t, &server.Options{}).ClientURL(), filepath.Join(t.TempDir(), "out.jsonl")
	stranger := startWorker(t, url, 1, 1)
	submitter := spawn(t, "skerry-batch", "run", "hello", "--nats", url, "--out", out)
	submitter.awaitLog(t, "worker ahead1 takes no job: the batch is for simulation version")
	startWorker(t, url, 1, 0)
	submitter.awaitExit(t, 0)
	if r := results(t, out, 1)[0]; r.Worker != "ahead0" || r.Try != 1 || strings.Count(stranger.String(), "taking no job") != 1 {
		t.Errorf("%+v, and the other worker said:\n%s", r, stranger)
	}
}

func TestAWorkerSeesOnlyTheModelFilesThatWereSent(t *testing.T) {
	t.Parallel()
	url, folder := natstest.Start(t, &server.Options{}).ClientURL(), t.TempDir()
	model, late := write(t, folder, "models/a.obj", tetrahedron), filepath.Join(folder, "late.obj")
	path, out := write(t, folder, "scenes/rock.json", rock(`..\models\a.obj`)), filepath.Join(folder, "out.jsonl")
	want := plainHash(t, path, 20)
	submitter := spawn(t, "skerry-batch", "run", path, write(t, folder, "late.json", rock(late)), "--steps", "20", "--nats", url, "--out", out)
	await(t, "the jobs to be queued", func() bool {
		list, _ := expect(t, 0, "list", "--nats", url)
		return strings.HasSuffix(list, " 2\n")
	})
	check(t, os.Rename(model, late)) // now the worker's disk has the one file, and lacks the other
	startWorker(t, url, 1, 0)
	submitter.awaitExit(t, cli.ExitFailure)
	if r := results(t, out, 2); r[0].Hash != want || !strings.Contains(r[1].Error, "shapes.rock.file") {
		t.Errorf("%+v", r)
	}
}

func TestSmallWorldsShareAWorkerAndALargeOneDoesNot(t *testing.T) {
	url, folder := natstest.Start(t, &server.Options{}).ClientURL(), t.TempDir()
	log := startWorker(t, url, 2, 0)
	mostAtOnce := func(args ...string) (most int) {
		before, running := len(log.String()), 0
		expect(t, 0, append([]string{"run", "--nats", url, "--bodies", "none"}, args...)...)
		await(t, "the log", func() bool { return strings.Count(log.String()[before:], ": done") == 3 })
		for line := range strings.Lines(log.String()[before:]) {
			running += strings.Count(line, ": starting") - strings.Count(line, ": done")
			most = max(most, running)
		}
		return most
	}
	small, large := write(t, folder, "small.json", rolling(1)), write(t, folder, "large.json", crowd(10_000))
	if n := mostAtOnce(small, small, small, "--steps", fmt.Sprint(stepsFor(t, small, 200*time.Millisecond))); n != 2 {
		t.Errorf("%d small worlds ran at once on two threads", n)
	}
	if n := mostAtOnce(large, large, large, "--steps", "1"); n != 1 {
		t.Errorf("%d large worlds ran at once", n)
	}
}

// crowd returns a scene of falling balls that do not touch.
func crowd(bodies int) string {
	var text strings.Builder
	text.WriteString(`{"version": 1, "shapes": {"ball": {"type": "sphere", "radius": 0.1}}, "bodies": [`)
	for i := range bodies {
		fmt.Fprintf(&text, "{\"shape\": \"ball\", \"position\": [%d, 0, %d]},\n", i%100, i/100)
	}
	return text.String() + "]}"
}

func TestAnAbandonedBatchCanBeRemoved(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t, &server.Options{}).ClientURL()
	id := submitOnly(t, url, 1, "run", "hello", "--nats", url)
	expect(t, cli.ExitFailure, "remove", id, "another", "--nats", url)
	expect(t, cli.ExitUsage, "run", "hello", "--workers", "2", "--nats", url)
	expect(t, 0, "remove", id, "--nats", url)
	expectNoBatches(t, url)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestCredentialsAndTLS(t *testing.T) {
	folder := t.TempDir()
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	cert := write(t, folder, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	key := write(t, folder, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})))
	mutual := func() *tls.Config {
		return must(server.GenTLSConfig(&server.TLSConfigOpts{CertFile: cert, KeyFile: key, CaFile: cert, Verify: true}))
	}
	tlsFlags := []string{"--tlsca", cert, "--tlscert", cert, "--tlskey", key}
	user := must(nkeys.CreateUser())
	operator, creds := operatorFor(user)

	for name, c := range map[string]struct {
		options *server.Options
		flags   []string
	}{
		"password": {&server.Options{Username: "ann", Password: "hush"}, []string{"--user", "ann", "--password", "hush"}},
		"token":    {&server.Options{Authorization: "hush"}, []string{"--token", "hush"}},
		"nkey": {&server.Options{Nkeys: []*server.NkeyUser{{Nkey: must(user.PublicKey())}}},
			[]string{"--nkey", write(t, folder, "user.nk", string(must(user.Seed())))}},
		"creds":     {operator, []string{"--creds", write(t, folder, "user.creds", creds)}},
		"TLS":       {&server.Options{TLSConfig: mutual(), TLSTimeout: 30}, tlsFlags},
		"TLS first": {&server.Options{TLSConfig: mutual(), TLSTimeout: 30, TLSHandshakeFirst: true}, append(tlsFlags, "--tlsfirst")},
	} {
		t.Run(name, func(t *testing.T) {
			list := []string{"list", "--nats", natstest.Start(t, c.options).ClientURL()}
			expect(t, 0, slices.Concat(list, c.flags)...)
			if c.options.TLSHandshakeFirst {
				return // a client without the flag would wait for a greeting until it timed out
			}
			if _, stderr := expect(t, cli.ExitFailure, list...); !strings.Contains(stderr, "cannot connect") {
				t.Errorf("without credentials it says %q", stderr)
			}
			if name == "token" {
				t.Setenv("NATS_TOKEN", "hush")
				expect(t, 0, list...)
			}
		})
	}
}

// operatorFor returns the options of a server that trusts JWTs, and the text of a user's credentials for it.
func operatorFor(user nkeys.KeyPair) (*server.Options, string) {
	operator, system, account := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount())
	resolver := &server.MemAccResolver{}
	for _, pair := range []nkeys.KeyPair{system, account} {
		claims := jwt.NewAccountClaims(must(pair.PublicKey()))
		if pair == account {
			claims.Limits.DiskStorage = -1
		}
		_ = resolver.Store(claims.Subject, must(claims.Encode(operator))) // it is only a map
	}
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
	return &server.Options{TrustedKeys: []string{must(operator.PublicKey())}, SystemAccount: must(system.PublicKey()), AccountResolver: resolver},
		string(must(jwt.FormatUserConfig(token, must(user.Seed()))))
}
