CUFFT_LDLIBS := $(if $(filter 1,$(CUDA)),-lcufft $(HYCUDA_CUDA_RPATH))
$(BUILD)/examples/radio: LDLIBS += $(CUFFT_LDLIBS)
