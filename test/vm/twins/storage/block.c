// SPDX-License-Identifier: MIT OR GPL-2.0
/* A block request has one owner at a time, and a frozen or quiesced queue dispatches nothing. */
#include <linux/blk-mq.h>
#include <linux/blkdev.h>

#include "../harness.h"

struct disk {
	spinlock_t lock;
	struct blk_mq_tag_set tags;
	struct gendisk *gendisk;
	struct work_struct work;
	unsigned int latency_ms;
	struct request *safe_request;
	int racy_after_unfreeze, safe_while_frozen;
	int racy_in_completion, safe_while_quiesced;
	int racy_after_own_bio, safe_before_own_bio;
	int racy_after_capacity, safe_before_capacity;
	int racy_before_allocation;
};

struct disk_command {
	int racy_after_end, racy_after_free, safe_while_owned;
	int safe_before_start;
};

static blk_status_t disk_queue_rq(struct blk_mq_hw_ctx *hctx, const struct blk_mq_queue_data *data)
{
	struct disk *s = hctx->queue->queuedata;
	struct disk_command *command = blk_mq_rq_to_pdu(data->rq);

	consume(s->racy_after_unfreeze);
	consume(s->safe_while_frozen);
	consume(s->safe_while_quiesced);
	consume(s->racy_after_own_bio);
	consume(s->safe_before_own_bio);
	consume(s->racy_after_capacity);
	consume(s->safe_before_capacity);
	command->safe_while_owned++;
	s->safe_request = data->rq;
	locked(s)
		command->safe_before_start++;
	blk_mq_start_request(data->rq);
	schedule_work(&s->work);
	return BLK_STS_OK;
}

static void disk_complete(struct work_struct *work)
{
	struct disk *s = container_of(work, struct disk, work);
	struct request *request = s->safe_request;
	struct disk_command *command = blk_mq_rq_to_pdu(request);

	if (s->latency_ms)
		msleep(s->latency_ms);
	consume(s->safe_while_frozen);
	consume(s->racy_in_completion);
	command->safe_while_owned++;
	blk_mq_end_request(request, BLK_STS_OK);
	command->racy_after_end++;
}

static const struct blk_mq_ops disk_queue_ops = { .queue_rq = disk_queue_rq };
static const struct block_device_operations disk_ops;

/* With one tag and no scheduler, every request has the same memory. */
static int disk_setup(struct disk *s)
{
	static int count;
	int error;

	INIT_WORK(&s->work, disk_complete);
	s->tags.ops = &disk_queue_ops;
	s->tags.nr_hw_queues = 1;
	s->tags.queue_depth = 1;
	s->tags.numa_node = NUMA_NO_NODE;
	s->tags.cmd_size = sizeof(struct disk_command);
	s->tags.flags = BLK_MQ_F_NO_SCHED_BY_DEFAULT;
	error = blk_mq_alloc_tag_set(&s->tags);
	if (error)
		return error;
#if SINCE(6, 9)
	s->gendisk = blk_mq_alloc_disk(&s->tags, NULL, s);
#else
	s->gendisk = blk_mq_alloc_disk(&s->tags, s);
#endif
	error = PTR_ERR_OR_ZERO(s->gendisk);
	if (error)
		goto free_tags;
	s->gendisk->fops = &disk_ops;
	snprintf(s->gendisk->disk_name, DISK_NAME_LEN, "twin%d", count++);
	error = add_disk(s->gendisk);
	if (!error)
		return 0;
	put_disk(s->gendisk);
free_tags:
	blk_mq_free_tag_set(&s->tags);
	return error;
}

/* Its request is under way half of the time, so another thread is sure to come upon it. */
static int slow_disk_setup(struct disk *s)
{
	s->latency_ms = TWIN_PERIOD_MS;
	return disk_setup(s);
}

static void disk_teardown(struct disk *s)
{
	flush_work(&s->work);
	del_gendisk(s->gendisk);
	put_disk(s->gendisk);
	blk_mq_free_tag_set(&s->tags);
}

static void execute_request(struct disk *s)
{
	struct request *request = blk_mq_alloc_request(s->gendisk->queue, REQ_OP_DRV_IN, 0);
	struct disk_command *command;

	if (IS_ERR(request))
		return;
	command = blk_mq_rq_to_pdu(request);
	locked(s) {
		command->racy_after_free++;
		command->safe_while_owned++;
	}
	blk_execute_rq(request, false);
	locked(s) {
		command->racy_after_end++;
		command->safe_while_owned++;
	}
	blk_mq_free_request(request);
	command->racy_after_free++;
}

static void freeze_disk(struct disk *s)
{
	blk_mq_freeze_queue_nomemsave(s->gendisk->queue);
	locked(s)
		s->safe_while_frozen++;
	blk_mq_unfreeze_queue_nomemrestore(s->gendisk->queue);
	locked(s)
		s->racy_after_unfreeze++;
}

/* Unlike freezing, this does not wait for the request that the driver already has. */
static void quiesce_disk(struct disk *s)
{
	blk_mq_quiesce_queue(s->gendisk->queue);
	locked(s) {
		s->racy_in_completion++;
		s->safe_while_quiesced++;
	}
	blk_mq_unquiesce_queue(s->gendisk->queue);
}

static bool visit_request(struct request *request, void *data)
{
	struct disk_command *command = blk_mq_rq_to_pdu(request);
	struct disk *s = data;

	consume(s->racy_before_allocation);
	consume(command->safe_before_start);
	return true;
}

/* Only started requests are visited, and a visit keeps the tag from its next user. */
static void visit_busy_requests(struct disk *s)
{
	blk_mq_tagset_busy_iter(&s->tags, visit_request, s);
}

static void count_and_execute(struct disk *s)
{
	locked(s)
		s->racy_before_allocation++;
	execute_request(s);
}

static void own_bio_done(struct bio *bio)
{
	complete(bio->bi_private);
}

/* Sleeping with a plug leaves the dispatch to a worker, which only the bio orders after us. */
static void read_own_disk(struct disk *s)
{
	DECLARE_COMPLETION_ONSTACK(done);
	struct page *page = alloc_page(GFP_KERNEL);
	struct blk_plug plug;
	struct bio *bio;

	if (!page)
		return;
	set_capacity(s->gendisk, PAGE_SECTORS);
	bio = bio_alloc(s->gendisk->part0, 1, REQ_OP_READ, GFP_KERNEL);
	__bio_add_page(bio, page, PAGE_SIZE, 0);
	bio->bi_private = &done;
	bio->bi_end_io = own_bio_done;
	locked(s) {
		if (!s->safe_before_own_bio)
			s->safe_before_own_bio = 1;
	}
	blk_start_plug(&plug);
	submit_bio(bio);
	locked(s)
		s->racy_after_own_bio++;
	wait_for_completion(&done);
	blk_finish_plug(&plug);
	bio_put(bio);
	__free_page(page);
}

static void size_disk(struct disk *s)
{
	if (!get_capacity(s->gendisk)) {
		locked(s)
			s->safe_before_capacity = 1;
		set_capacity(s->gendisk, PAGE_SECTORS);
	}
	locked(s)
		s->racy_after_capacity++;
}

static void execute_once_sized(struct disk *s)
{
	if (get_capacity(s->gendisk))
		execute_request(s);
}

const struct twin block_twins[] = {
	TWIN(disk, disk_setup, execute_request, execute_request, disk_teardown),
	TWIN(disk, slow_disk_setup, count_and_execute, visit_busy_requests, disk_teardown),
	RARE_TWIN(disk, disk_setup, execute_request, freeze_disk, disk_teardown),
	RARE_TWIN(disk, disk_setup, execute_request, quiesce_disk, disk_teardown),
	TWIN(disk, disk_setup, read_own_disk, NULL, disk_teardown),
	TWIN(disk, disk_setup, size_disk, execute_once_sized, disk_teardown),
	{}
};
