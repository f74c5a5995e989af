/* Just enough of the kernel's interface, under the names that the table of knowledge lists. */
#define NULL ((void *)0)
#define __always_inline inline __attribute__((always_inline))
#define noinline __attribute__((__noinline__))
#define noinstr noinline __attribute__((section(".noinstr.text")))
#define READ_ONCE(x) (*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value) (*(volatile typeof(x) *)&(x) = (value))
#define BUILD_BUG_ON(condition) do { if (condition) build_bug(); } while (0)
#define data_race(expression) ({			\
	__kcsan_disable_current();			\
	__auto_type value = (expression);		\
	__kcsan_enable_current();			\
	value;						\
})

#include <asm/barrier.h>

void build_bug(void) __attribute__((error("BUILD_BUG_ON failed")));
static inline void __kcsan_disable_current(void) {}
static inline void __kcsan_enable_current(void) {}

extern volatile unsigned long jiffies;
int _printk(const char *format, ...);
void msleep(unsigned int milliseconds);
void *__kmalloc(unsigned long size, unsigned int flags);
void *memcpy(void *to, const void *from, unsigned long size);
void *memmove(void *to, const void *from, unsigned long size);
void *memset(void *to, int byte, unsigned long size);
int memcmp(const void *a, const void *b, unsigned long size);

static __always_inline void stac(void) { asm volatile("stac" ::: "memory"); }
static __always_inline void clac(void) { asm volatile("clac" ::: "memory"); }

struct list_head { struct list_head *next, *prev; };

static inline void INIT_LIST_HEAD(struct list_head *list)
{
	list->next = list;
	list->prev = list;
}

static inline int list_empty(const struct list_head *head)
{
	return READ_ONCE(head->next) == head;
}

typedef struct { int counter; } atomic_t;

static __always_inline void atomic_inc(atomic_t *atomic)
{
	asm volatile("lock; incl %0" : "+m"(atomic->counter) :: "memory");
}

struct request;

static inline void *blk_mq_rq_to_pdu(struct request *request)
{
	return (char *)request + 256;
}
