# The temporal model weights each source by what it adds to those before it.
kinema_registry(sources NamedSource sources/feature_source.h
  motion located_motion flow statistics foreground gradient)

kinema_module(sources GENERATED ${sources}
  USES core simd features encode table
  LINKS TBB::tbb)
