// SPDX-License-Identifier: MIT OR GPL-2.0
/* A SCSI command is the host's until scsi_done(), and a quiesced device gets none. */
#include <scsi/scsi_cmnd.h>
#include <scsi/scsi_device.h>
#include <scsi/scsi_eh.h>
#include <scsi/scsi_host.h>

#include "../harness.h"

struct hba {
	spinlock_t lock;
	struct Scsi_Host *host;
	struct scsi_device *device;
	struct work_struct work;
	struct scsi_cmnd *safe_command;
	int racy_after_resume, safe_while_quiesced;
};

struct hba_command {
	int racy_after_done, safe_while_owned;
};

#if SINCE(7, 0)
static enum scsi_qc_status hba_queue_command(struct Scsi_Host *host, struct scsi_cmnd *command)
#else
static int hba_queue_command(struct Scsi_Host *host, struct scsi_cmnd *command)
#endif
{
	struct hba *s = *(struct hba **)shost_priv(host);
	struct hba_command *own = scsi_cmd_priv(command);

	consume(s->racy_after_resume);
	consume(s->safe_while_quiesced);
	locked(s) {
		own->racy_after_done++;
		own->safe_while_owned++;
	}
	s->safe_command = command;
	schedule_work(&s->work);
	return 0;
}

static void hba_complete(struct work_struct *work)
{
	/* A SCSI-2 processor: no driver wants it, and the scan asks nothing more. */
	static const u8 identity[36] = { TYPE_PROCESSOR, 0, 2, 2, sizeof(identity) - 5 };
	struct hba *s = container_of(work, struct hba, work);
	struct scsi_cmnd *command = s->safe_command;
	struct hba_command *own = scsi_cmd_priv(command);

	if (command->cmnd[0] == INQUIRY)
		scsi_sg_copy_from_buffer(command, identity, sizeof(identity));
	consume(s->safe_while_quiesced);
	own->safe_while_owned++;
	scsi_done(command);
	own->racy_after_done++;
}

/* With no module, so that the reference to the device cannot hold off the unloading. */
static struct scsi_host_template hba_template = {
	.name = "twin",
	.queuecommand = hba_queue_command,
	.cmd_size = sizeof(struct hba_command),
	.can_queue = 1,
	.this_id = -1,
	.sg_tablesize = 1,
};

static int hba_setup(struct hba *s)
{
	int error;

	INIT_WORK(&s->work, hba_complete);
	s->host = scsi_host_alloc(&hba_template, sizeof(s));
	if (!s->host)
		return -ENOMEM;
	*(struct hba **)shost_priv(s->host) = s;
	error = scsi_add_host(s->host, NULL);
	if (error)
		goto put_host;
	s->device = __scsi_add_device(s->host, 0, 0, 0, NULL);
	error = PTR_ERR_OR_ZERO(s->device);
	if (!error)
		return 0;
	flush_work(&s->work);
	scsi_remove_host(s->host);
put_host:
	scsi_host_put(s->host);
	return error;
}

static void hba_teardown(struct hba *s)
{
	flush_work(&s->work);
	scsi_device_put(s->device);
	scsi_remove_host(s->host);
	scsi_host_put(s->host);
}

static void test_unit(struct hba *s)
{
	struct scsi_sense_hdr sense;

	scsi_test_unit_ready(s->device, 60 * HZ, 1, &sense);
}

static void quiesce_unit(struct hba *s)
{
	if (scsi_device_quiesce(s->device))
		return;
	locked(s)
		s->safe_while_quiesced++;
	scsi_device_resume(s->device);
	locked(s)
		s->racy_after_resume++;
}

const struct twin scsi_twins[] = {
	RARE_TWIN(hba, hba_setup, test_unit, quiesce_unit, hba_teardown),
	{}
};
