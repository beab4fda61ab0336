package main

import (
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/skerry-physics/skerry/cmd/skerry-batch/internal/queue"
)

func newListCommand() *cobra.Command {
	return withBatches(&cobra.Command{
		Use:     "list --nats URL",
		Short:   "List the unfinished batches on a server",
		Example: "  skerry-batch list --nats nats://queue.example.com",
		Args:    cobra.NoArgs,
	}, func(command *cobra.Command, conn *queue.Conn, stored []queue.ID, _ []string) error {
		table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(table, "batch\tcreated\tjobs\tleft") // Flush reports a failure
		for _, id := range stored {
			switch status, err := conn.Status(command.Context(), id); {
			case errors.Is(err, queue.ErrRemoved):
				_, _ = fmt.Fprintf(table, "%s\t-\t-\t-\n", id)
			case err != nil:
				return err
			default:
				_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%d\n", id, status.Created.Format(time.RFC3339), status.Submitted, status.Left)
			}
		}
		return table.Flush()
	})
}

func newRemoveCommand() *cobra.Command {
	return withBatches(&cobra.Command{
		Use:               "remove BATCH... --nats URL",
		Short:             "Cancel batches, and delete their jobs, results and files from a server",
		Example:           "  skerry-batch remove s1p1-5d41402abc4b2a76b971 --nats nats://queue.example.com",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}, func(command *cobra.Command, conn *queue.Conn, stored []queue.ID, names []string) error {
		for _, name := range names {
			if !slices.Contains(stored, queue.ID(name)) {
				return fmt.Errorf(`there is no batch %q; "skerry-batch list" shows those that there are`, name)
			}
		}
		for _, name := range names {
			if err := conn.Remove(command.Context(), queue.ID(name)); err != nil {
				return err
			}
		}
		return nil
	})
}

// withBatches completes a command that works on the batches that a server has.
func withBatches(command *cobra.Command, work func(*cobra.Command, *queue.Conn, []queue.ID, []string) error) *cobra.Command {
	var c connection
	c.addFlags(command, true)
	command.RunE = action(func(command *cobra.Command, args []string) error {
		conn, err := c.connect(command.Context(), newDisplay(command.ErrOrStderr()).logf)
		if err != nil {
			return err
		}
		defer conn.Close()
		stored, err := conn.Stored(command.Context())
		if err != nil {
			return err
		}
		return work(command, conn, stored, args)
	})
	return command
}
