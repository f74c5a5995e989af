// SPDX-License-Identifier: MIT OR GPL-2.0
/* A socket whose last reference is a packet's, so that the core is the one to drop it. */
#include <net/sock.h>

#include "../harness.h"

struct connection {
	spinlock_t lock;
	struct sock *sk;
	struct work_struct work;
	int racy, safe;
};

static struct proto twin_proto = {
	.name = "TWIN",
	.obj_size = sizeof(struct sock),
};

static void destruct_socket(struct sock *sk)
{
	struct connection *s = sk->sk_user_data;

	s->racy = 0;
	s->safe = 0;
}

static void close_connection(struct work_struct *work)
{
	struct connection *s = container_of(work, struct connection, work);

	locked(s)
		s->safe++;
	sock_put(s->sk);
	msleep(TWIN_PERIOD_MS);
	locked(s)
		s->racy++;
}

static int connection_setup(struct connection *s)
{
	INIT_WORK(&s->work, close_connection);
	return 0;
}

static void outlive_connection(struct connection *s)
{
	struct sk_buff *skb = alloc_skb(0, GFP_KERNEL);

	s->sk = skb ? sk_alloc(&init_net, PF_UNSPEC, GFP_KERNEL, &twin_proto, 1) : NULL;
	if (s->sk) {
		sock_init_data(NULL, s->sk);
		s->sk->sk_user_data = s;
		s->sk->sk_destruct = destruct_socket;
		sock_hold(s->sk);
		skb->sk = s->sk;
		skb->destructor = sock_efree;
		queue_work(system_unbound_wq, &s->work);
		msleep(TWIN_PERIOD_MS / 2);
	}
	kfree_skb(skb);
	flush_work(&s->work);
}

const struct twin socket_twins[] = {
	TWIN(connection, connection_setup, outlive_connection, NULL, NULL),
	{}
};
