# The usual out-of-tree Makefile. It lists the module that must load last first.
obj-m += pair-user.o pair-library.o
ccflags-y += -I$(PWD)/include

all:
	$(MAKE) -C /lib/modules/$(shell uname -r)/build M=$(PWD) modules
