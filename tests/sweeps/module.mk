ORDERS := $(BUILD)/tests/sweeps.gen/liborders.a
$(call hycuda_library,$(ORDERS),tests/sweeps/orders.hycuda)
$(call hycuda_objects,$(call objects,tests/sweeps/test_orders.c),$(ORDERS))
$(BUILD)/tests/sweeps: $(ORDERS) $(call objects,tests/cases/caller_memory.c)

TILES := $(BUILD)/tests/sweeps.gen/libtiles.a
$(call hycuda_library,$(TILES),tests/sweeps/tiles.hycuda)
$(call hycuda_objects,$(call objects,tests/sweeps/test_tiles.c),$(TILES))
$(BUILD)/tests/sweeps: $(TILES)

COLUMNS_OF_CELLS := $(BUILD)/tests/sweeps.gen/libcolumns.a
$(call hycuda_library,$(COLUMNS_OF_CELLS),tests/sweeps/columns.hycuda)
$(call hycuda_objects,$(call objects,tests/sweeps/test_columns.c),$(COLUMNS_OF_CELLS))
$(BUILD)/tests/sweeps: $(COLUMNS_OF_CELLS)
