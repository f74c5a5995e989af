struct port {
	int number;
	unsigned int up : 1, speed : 3;
	int offset : 4;
};

// The load that keeps the neighbours is part of the write.
// SITES: write port.speed 1 bits 1+3 {{.*}}in set_speed:[[#@LINE+1]]
void set_speed(struct port *port, int speed) { port->speed = speed; }

// SITES: write port.up 1 bits 0+1 (bit_field mask_-2 sets_bits) in take_down:[[#@LINE+1]]
void take_down(struct port *port) { port->up = 0; }

// SITES: read port.up 1 bits 0+1 (bit_field used) in lowest:[[#@LINE+1]]
int lowest(struct port *port) { return port->up; }

// SITES: read port.speed 1 bits 1+3 (bit_field used) in middle:[[#@LINE+1]]
int middle(struct port *port) { return port->speed; }

// SITES: read port.offset 1 bits 4+4 (bit_field used) in highest_and_signed:[[#@LINE+1]]
int highest_and_signed(struct port *port) { return port->offset; }

// SITES: read port.number 4 (used) in masks_by_hand:[[#@LINE+1]]
int masks_by_hand(struct port *port) { return (unsigned int)port->number >> 4 & 3; }

struct descriptor { unsigned length : 14, ready : 1, kind : 17, header : 10, last : 1, tag : 21; };

// SITES: read descriptor.last 1 bits 42+1 (bit_field used) in only_its_own_byte:[[#@LINE+1]]
int only_its_own_byte(struct descriptor *descriptor) { return descriptor->last; }

// SITES: write descriptor.last 8 bits 42+1 {{.*}}in whole_word:[[#@LINE+1]]
void whole_word(struct descriptor *descriptor, int value) { descriptor->last = value; }
