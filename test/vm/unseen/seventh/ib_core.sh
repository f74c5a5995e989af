#!/bin/sh
# The shipped workload makes its links with the driver that it is told.
LOCKGAP_MODULE=rdma_rxe exec sh /lockgap/rdma.sh
